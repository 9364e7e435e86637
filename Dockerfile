FROM python:3.12-slim AS build
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/ideagene && /opt/ideagene/bin/pip install --no-cache-dir --requirement requirements.txt
COPY . .
RUN /opt/ideagene/bin/pip install --no-cache-dir --no-deps .

FROM python:3.12-slim
COPY --from=build /opt/ideagene /opt/ideagene
RUN useradd --uid 1000 --create-home ideagene && install --directory --owner ideagene --mode 700 /data
ENV PATH=/opt/ideagene/bin:$PATH IDEAGENE_DATA_DIR=/data PYTHONUNBUFFERED=1
USER ideagene
WORKDIR /home/ideagene
VOLUME /data
EXPOSE 8000
CMD ["ideagene", "serve", "--host", "0.0.0.0"]
